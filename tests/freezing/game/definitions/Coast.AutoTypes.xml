<Types Namespace="Coast">
    <Enum Name="Colour">
        <Value Name="White"/>
        <Value Name="Red"/>
    </Enum>
</Types>
